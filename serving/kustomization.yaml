# kubectl apply -k serving
resources:
  - kubernetes.yaml
  - kubernetes-http.yaml
configMapGenerator:
  - name: fcn-text-config
    files:
      - config/models.config
      - config/batching.config
      - config/monitoring.config
