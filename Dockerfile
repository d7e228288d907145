# One image for a whole arena, or for any one of its services. docs/deploying.md says how to run it.
FROM python:3.13-slim

# The toolchains that uploaded bots may use, as Debian packages.
ARG TOOLCHAINS="g++ nodejs"
RUN apt-get update \
    && apt-get install -y --no-install-recommends libseccomp2 $TOOLCHAINS \
    && rm -rf /var/lib/apt/lists/*

# The base image has no bytecode, and a bot cannot write any, so each start would compile the standard library.
RUN python -m compileall -q -x '/(test|site-packages)/' "$(python -c 'import os; print(os.path.dirname(os.__file__))')"

COPY requirements/run.txt /src/requirements/run.txt
RUN python -m venv /opt/arena && /opt/arena/bin/pip install --no-cache-dir -r /src/requirements/run.txt
# The Python packages that they may use, as in ARENA_BOT_PACKAGES.
ARG PACKAGES=""
RUN /opt/arena/bin/pip install --no-cache-dir -c /src/requirements/run.txt numpy $(echo "${PACKAGES#none}" | tr , ' ')
COPY . /src
RUN /opt/arena/bin/pip install --no-cache-dir --no-deps /src

RUN useradd --create-home --uid 10001 arena && install --directory --owner arena --mode 700 /data
USER 10001
WORKDIR /home/arena
ENV PATH=/opt/arena/bin:$PATH ARENA_DATA=/data
VOLUME /data
EXPOSE 8000 50051
CMD ["arena", "up", "--host", "0.0.0.0"]
