# See docs/operating.md. Secrets go in .env, beside this file.
services:
  secondsource:
    build: .
    restart: unless-stopped
    init: true
    stop_grace_period: 30s # requests in flight get 15 s
    ports:
      - "127.0.0.1:8000:8000" # put a TLS proxy in front
    env_file:
      - path: .env
        required: false
    environment:
      SECONDSOURCE_TOKEN: ${SECONDSOURCE_TOKEN:?set it in .env; it opens the console}
    volumes:
      - data:/srv/secondsource/data
      - backups:/srv/secondsource/backups
      # - ./secondsource.toml:/srv/secondsource/secondsource.toml:ro
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

volumes:
  data:
  backups:
