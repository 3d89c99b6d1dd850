# The inside of a Docker sandbox. ogive builds this on first use.
FROM debian:12-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        bc binutils bsdextrautils file gawk gcc libc6-dev make patch procps python3 strace xxd \
    && rm -rf /var/lib/apt/lists/* /usr/bin/perl* /usr/bin/apt* \
    && ln -s python3 /usr/bin/python \
    && mkdir -p /usr/libexec \
    && mv /usr/bin/strace /usr/libexec/strace \
    && useradd --uid 1000 --user-group --no-create-home --home-dir /task --shell /usr/bin/bash user
