# Elasticsearch and Kibana for one machine, and with `--profile site` printroom too. See docs/guides/deploying.md.
#
#   export ELASTICSEARCH_PASSWORD=...  KIBANA_PASSWORD=...
#   docker compose up --detach --wait
name: printroom

services:
  printroom:
    build: .
    profiles: [site]
    restart: unless-stopped
    depends_on:
      elasticsearch:
        condition: service_healthy
    environment:
      ELASTICSEARCH_USERNAME: elastic
      ELASTICSEARCH_PASSWORD: ${ELASTICSEARCH_PASSWORD:?choose a password of 6 characters or more for the user elastic}
      PRINTROOM_TOKEN: ${PRINTROOM_TOKEN:-}
    ports:
      - 127.0.0.1:${PRINTROOM_PORT:-8765}:8765
    volumes:
      - ${PRINTROOM_PICTURES:-./pictures}:/pictures:ro
      - collection:/data
      - models:/models

  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:8.19.21
    restart: unless-stopped
    environment:
      ELASTIC_PASSWORD: ${ELASTICSEARCH_PASSWORD:?choose a password of 6 characters or more for the user elastic}
      ES_JAVA_OPTS: -Xms${ELASTICSEARCH_HEAP:-1g} -Xmx${ELASTICSEARCH_HEAP:-1g}
      discovery.type: single-node
      # By default no shard is placed on a disk that is 90% full, which a laptop's often is.
      cluster.routing.allocation.disk.watermark.low: 3gb
      cluster.routing.allocation.disk.watermark.high: 2gb
      cluster.routing.allocation.disk.watermark.flood_stage: 1gb
      xpack.license.self_generated.type: basic
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"  # the port is open to this machine alone
      xpack.ml.enabled: "false"
    ports:
      - 127.0.0.1:${ELASTICSEARCH_PORT:-9200}:9200
    volumes:
      - elasticsearch:/usr/share/elasticsearch/data
    healthcheck:
      test:
        - CMD-SHELL
        - curl -fsS -u "elastic:$$ELASTIC_PASSWORD" "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=5s"
      interval: 10s
      timeout: 10s
      retries: 12
      start_period: 60s

  # Kibana may not sign in as elastic, and its own account has no password until one is set.
  kibana-password:
    image: docker.elastic.co/elasticsearch/elasticsearch:8.19.21
    restart: "no"
    depends_on:
      elasticsearch:
        condition: service_healthy
    environment:
      ELASTIC_PASSWORD: ${ELASTICSEARCH_PASSWORD:?choose a password of 6 characters or more for the user elastic}
      KIBANA_PASSWORD: ${KIBANA_PASSWORD:?choose a password of 6 characters or more for Kibana's own account}
    entrypoint:
      - bash
      - -c
      - |
        escaped=$$(printf %s "$$KIBANA_PASSWORD" | sed 's/["\\]/\\&/g')
        curl -fsS --retry 5 -u "elastic:$$ELASTIC_PASSWORD" -H "Content-Type: application/json" \
          -d "{\"password\": \"$$escaped\"}" http://elasticsearch:9200/_security/user/kibana_system/_password

  kibana:
    image: docker.elastic.co/kibana/kibana:8.19.21
    restart: unless-stopped
    depends_on:
      kibana-password:
        condition: service_completed_successfully
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
      ELASTICSEARCH_USERNAME: kibana_system
      KIBANA_PASSWORD: ${KIBANA_PASSWORD:?choose a password of 6 characters or more for Kibana's own account}
      TELEMETRY_OPTIN: "false"
    configs:
      - source: kibana
        target: /usr/share/kibana/config/kibana.yml
    ports:
      - 127.0.0.1:${KIBANA_PORT:-5601}:5601
    volumes:
      - kibana:/usr/share/kibana/data
    healthcheck:
      test: [CMD-SHELL, "curl -fsS -o /dev/null http://localhost:5601/api/status"]
      interval: 10s
      timeout: 10s
      retries: 18
      start_period: 60s

configs:
  # The image's start script would cut a password in ELASTICSEARCH_PASSWORD at its first space.
  kibana:
    content: |
      server.host: 0.0.0.0
      elasticsearch.password: "$${KIBANA_PASSWORD}"

volumes:
  collection:
  models:
  elasticsearch:
  kibana:
