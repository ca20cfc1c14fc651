# The HTTP service, in front of kubernetes.yaml's TF Serving. Without `args`, it runs its own model and needs no server.
# Build serving/Dockerfile, push it, and name it with: kustomize edit set image fcn-text=YOUR/IMAGE
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fcn-text-http
spec:
  selector:
    matchLabels: {app: fcn-text-http}
  template:
    metadata:
      labels: {app: fcn-text-http, fcn-text-client: "true"}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 100 # preStop, an upload's 60 s, and a call's 30 s.
      containers:
        - name: service
          image: fcn-text
          args: ["--server=fcn-text:8500", --model=fast]
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            initialDelaySeconds: 30
            timeoutSeconds: 10
          lifecycle:
            preStop:
              sleep: {seconds: 10} # Until the Service has stopped sending to it.
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext: {runAsNonRoot: true, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false}
---
apiVersion: v1
kind: Service
metadata:
  name: fcn-text-http
spec:
  selector: {app: fcn-text-http}
  ports:
    - {name: http, port: 8080}
---
# It has no authentication either.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: fcn-text-http
spec:
  podSelector:
    matchLabels: {app: fcn-text-http}
  ingress:
    - from:
        - podSelector:
            matchLabels: {fcn-text-client: "true"}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: fcn-text-http
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fcn-text-http}
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
