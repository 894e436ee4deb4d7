# ONNX Runtime has no build for a later Python.
FROM python:3.14-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source && rm -r /source \
    && useradd --uid 1000 --create-home printroom \
    && install --directory --owner printroom /data /models

USER printroom
ENV PRINTROOM_COLLECTION=/data/collection PRINTROOM_MODELS=/models
VOLUME /data /models
EXPOSE 8765
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8765/healthz', timeout=5)"]
ENTRYPOINT ["printroom"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8765", "--no-open", "--access-log"]
