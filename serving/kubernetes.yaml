# Expects a ReadOnlyMany claim named fcn-text-models that holds the exports.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: fcn-text
spec:
  # A new pod takes the GPU that an old one frees, so a rollout needs no spare.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {app: fcn-text}
  template:
    metadata:
      labels: {app: fcn-text}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8501"
    spec:
      automountServiceAccountToken: false
      # The grace period includes preStop. The server has no graceful stop, so the whole drain happens there.
      terminationGracePeriodSeconds: 110
      containers:
        - name: server
          image: tensorflow/serving:2.21.0-gpu
          args:
            - --model_config_file=/config/models.config
            - --model_config_file_poll_wait_seconds=30
            - --allow_version_labels_for_unavailable_models
            - --grpc_max_threads=128
            - --enable_batching
            - --batching_parameters_file=/config/batching.config
            - --monitoring_config_file=/config/monitoring.config
            # Clients look the Service up again when a connection ends, and so find new replicas.
            - --grpc_channel_arguments=grpc.max_connection_age_ms=30000
          ports:
            - {name: grpc, containerPort: 8500}
            - {name: rest, containerPort: 8501}
          # The server listens only once the models in its first config are loaded and warm.
          startupProbe:
            httpGet: {path: /v1/models/fast/metadata, port: rest}
            periodSeconds: 5
            failureThreshold: 120
          # Metadata is served only for an available version; the status page answers for a failed one too.
          readinessProbe:
            httpGet: {path: /v1/models/fast/metadata, port: rest}
          livenessProbe:
            tcpSocket: {port: grpc}
          lifecycle:
            preStop:
              exec:
                # 30 s of cached DNS, then up to 33 s of a connection's age, then a call's 30 s.
                command: [sleep, "100"]
          resources:
            requests: {cpu: "4", memory: 6Gi}
            limits: {memory: 6Gi, nvidia.com/gpu: 1}
          volumeMounts:
            - {name: models, mountPath: /models, readOnly: true}
            - {name: config, mountPath: /config, readOnly: true}
      volumes:
        - name: models
          persistentVolumeClaim: {claimName: fcn-text-models, readOnly: true}
        - name: config
          configMap: {name: fcn-text-config}
---
# Headless, so that a client sees every replica and goes round them: one gRPC connection is never rebalanced.
apiVersion: v1
kind: Service
metadata:
  name: fcn-text
spec:
  clusterIP: None
  selector: {app: fcn-text}
  ports:
    - {name: grpc, port: 8500}
---
# The server has no authentication, so only pods that are labelled as its clients may reach it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: fcn-text
spec:
  podSelector:
    matchLabels: {app: fcn-text}
  ingress:
    - from:
        - podSelector:
            matchLabels: {fcn-text-client: "true"}
---
# Scales on the GPU's percentage of use. That needs NVIDIA's dcgm-exporter, and prometheus-adapter to offer it by pod.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: fcn-text
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fcn-text}
  minReplicas: 2
  maxReplicas: 8
  metrics:
    - type: Pods
      pods:
        metric: {name: DCGM_FI_DEV_GPU_UTIL}
        target: {type: AverageValue, averageValue: "60"}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fcn-text
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: fcn-text}
