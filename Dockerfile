FROM python:3.11-slim AS build
ENV PATH=/opt/secondsource/venv/bin:$PATH HF_ASSETS_CACHE=/opt/secondsource/models
WORKDIR /usr/src/secondsource
COPY . .
RUN --mount=type=cache,target=/root/.cache \
    python -m venv /opt/secondsource/venv \
    && pip install --disable-pip-version-check --quiet -c constraints.txt . \
    && secondsource models \
    && chmod -R a+rX /opt/secondsource
# The built-in configuration, with a token for the console and daily backups.
WORKDIR /srv/secondsource
RUN secondsource init \
    && printf '\n[operator]\ntoken = "${SECONDSOURCE_TOKEN}"\n\n[backup]\nkeep = 7\n' >> secondsource.toml \
    && chmod a+r secondsource.toml

FROM python:3.11-slim
ENV PATH=/opt/secondsource/venv/bin:$PATH HF_ASSETS_CACHE=/opt/secondsource/models HOME=/tmp
COPY --from=build /opt/secondsource /opt/secondsource
COPY --from=build /srv/secondsource /srv/secondsource
WORKDIR /srv/secondsource
RUN install -d -o 10001 -g 10001 -m 700 data backups
USER 10001:10001
VOLUME ["/srv/secondsource/data", "/srv/secondsource/backups"]
EXPOSE 8000
# http.client, because it ignores any proxy in the environment.
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["secondsource"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
