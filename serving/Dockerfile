# The HTTP service. From the project's root: docker build -f serving/Dockerfile -t fcn-text .
FROM python:3.14-slim
# "serve,ocr" adds read= and match=.
ARG EXTRAS=serve
RUN --mount=type=bind,target=/source,rw pip install --no-cache-dir "/source[${EXTRAS}]"
USER 65534
EXPOSE 8080
# Within the container it listens everywhere. Where the port is published decides who reaches it.
ENTRYPOINT ["fcn-text", "serve", "--host=0.0.0.0"]
