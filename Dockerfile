FROM python:3.11-slim-bookworm AS build
# 0 leaves out PyTorch, and the server judges by rules alone.
ARG MODELS=1
ENV PATH=/opt/memdocket/bin:$PATH
WORKDIR /source
COPY constraints.txt .
# pip's usual PyTorch brings several GB of GPU libraries. uv knows where the CPU build is.
# Versions come from constraints.txt.
# hadolint ignore=DL3013
RUN pip install --no-cache-dir uv && python -m venv /opt/memdocket && \
    if [ "$MODELS" = 1 ]; then \
        uv pip install --no-cache --compile-bytecode --python /opt/memdocket/bin/python \
            --torch-backend cpu --constraint constraints.txt torch; \
    fi
COPY . .
RUN if [ "$MODELS" = 1 ]; then package=".[semantic]"; else package=.; fi && \
    pip install --no-cache-dir --constraint constraints.txt "$package"

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --home-dir /var/lib/memdocket --shell /usr/sbin/nologin memdocket && \
    install -d -o memdocket -g memdocket -m 0700 /var/lib/memdocket /backups /vault/keys
COPY --from=build /opt/memdocket /opt/memdocket
ENV PATH=/opt/memdocket/bin:$PATH \
    MEMDOCKET_HOME=/var/lib/memdocket \
    HF_HOME=/var/lib/memdocket/models \
    HF_HUB_DISABLE_TELEMETRY=1 \
    MALLOC_ARENA_MAX=2
USER 10001:10001
WORKDIR /var/lib/memdocket
VOLUME /var/lib/memdocket
EXPOSE 8000
# The first start downloads the models.
HEALTHCHECK --interval=15s --timeout=10s --start-period=10m \
    CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8000/readyz', trust_env=False).raise_for_status()"]
# On a terminal `serve` prints the first admin's link, and Docker logs a terminal too. Logs go to standard error.
CMD ["sh", "-c", "exec memdocket serve --host 0.0.0.0 --port 8000 --workers 2 >/dev/null"]
