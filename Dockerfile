FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/reverie \
    && /opt/reverie/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --create-home --home-dir /var/lib/reverie reverie
COPY --from=build /opt/reverie /opt/reverie

# The home folder holds the embedded database and, in .cache, the models and mongod.
ENV PATH=/opt/reverie/bin:$PATH \
    HOME=/var/lib/reverie \
    REVERIE_DATA_DIR=/var/lib/reverie/data \
    REVERIE_HOST=0.0.0.0 \
    REVERIE_PORT=8000
USER 10001:10001
WORKDIR /var/lib/reverie
VOLUME /var/lib/reverie
EXPOSE 8000

HEALTHCHECK --interval=10s --start-period=5m \
    CMD python -c "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['REVERIE_PORT']), timeout=5); c.request('GET', '/readyz'); sys.exit(c.getresponse().status != 200)"

ENTRYPOINT ["reverie"]
CMD ["serve"]
