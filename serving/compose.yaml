# Nothing here has authentication, so every port is on loopback only.
#   TF Serving for the exports in ./models: docker compose up cpu, or gpu
#   The HTTP service in front of it:        docker compose up cpu gateway, or gpu gateway
#   The HTTP service with its own model:    docker compose up http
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
  networks:
    default:
      aliases: [models]
  restart: unless-stopped

x-service: &service
  build: {context: .., dockerfile: serving/Dockerfile}
  image: fcn-text
  ports:
    - 127.0.0.1:8080:8080
  read_only: true
  stop_grace_period: 90s # For an upload that has begun, and its search.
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
  http:
    <<: *service
    profiles: [http]
  gateway:
    <<: *service
    profiles: [gateway]
    command: ["--server=models:8500", --model=fast]
