# Untried: this image has not been built. From the checkout:
#   docker build -f examples/Dockerfile -t trickwise .
#   docker run --rm --init --shm-size 1g -v "$PWD:/work" trickwise trickwise match mine.py bbs
# The full Python image has the compiler that Cython robots need, and the wget that KubeRay does.
FROM python:3.12
COPY . /src
# --sandbox would also need bubblewrap here, and a container that may make user namespaces.
RUN pip install --no-cache-dir "/src[cluster]" "ray==2.61.0" && rm -rf /src
WORKDIR /work
