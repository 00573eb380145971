# From the repository's root: docker build -f deploy/Dockerfile -t trueup .
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts \
 && npm pack --pack-destination /tmp \
 && npm install --global --prefix /opt/trueup /tmp/trueup-*.tgz

FROM node:22-bookworm-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git openssh-client tini \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/trueup /opt/trueup
ENV PATH=/opt/trueup/bin:$PATH
# ssh refuses a user who is not in /etc/passwd, and this one is.
USER 1000:1000
WORKDIR /home/node
ENTRYPOINT ["tini", "--", "trueup"]
CMD ["operator"]
