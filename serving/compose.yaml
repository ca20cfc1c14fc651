# TF Serving for the exports in ./models. It has no authentication, so its ports are on loopback only.
#   CPU: docker compose up cpu
#   GPU: docker compose up gpu
x-server: &server
  command:
    - --model_config_file=/config/models.config
    - --model_config_file_poll_wait_seconds=30
    - --allow_version_labels_for_unavailable_models
    - --grpc_max_threads=128 # By default four a core, which would leave batches unfilled.
    - --enable_batching
    - --batching_parameters_file=/config/batching.config
    - --monitoring_config_file=/config/monitoring.config
  ports:
    - 127.0.0.1:8500:8500 # gRPC
    - 127.0.0.1:8501:8501 # REST, status and metrics
  volumes:
    - ${MODELS:-./models}:/models:ro
    - ./config:/config:ro
  restart: unless-stopped

services:
  cpu:
    <<: *server
    image: ${CPU_IMAGE:-tensorflow/serving:2.21.0}
  gpu:
    <<: *server
    image: ${GPU_IMAGE:-tensorflow/serving:2.21.0-gpu}
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
