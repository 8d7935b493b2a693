name: agentforge-localstack
services:
  localstack:
    # The last open-source release that needs no account.
    image: localstack/localstack:4.14.0
    ports: ["127.0.0.1:${LOCALSTACK_PORT:-4566}:4566"]
    environment:
      DISABLE_EVENTS: "1"
      SQS_ENDPOINT_STRATEGY: path
    volumes:
      # LocalStack runs each Lambda in a container of its own.
      - /var/run/docker.sock:/var/run/docker.sock
