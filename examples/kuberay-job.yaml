# Untried: this has not been run on Kubernetes. It needs KubeRay 1.5.1 or later, the image from
# examples/Dockerfile in your registry, and a volume claim named trickwise with your spec and robots.
# The results land on that volume. Start it with `kubectl apply -f kuberay-job.yaml`.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: trickwise
spec:
  entrypoint: trickwise run /work/spec.toml --out /work/results/league --workers 64
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions: { mode: token }
    enableInTreeAutoscaling: true
    headGroupSpec:
      rayStartParams: { num-cpus: "0", disable-usage-stats: "true" }
      template:
        spec:
          containers:
            - name: head
              image: YOUR_REGISTRY/trickwise
              resources: { limits: { cpu: "2", memory: 8Gi } }
              volumeMounts: [{ name: work, mountPath: /work }]
          volumes: [{ name: work, persistentVolumeClaim: { claimName: trickwise } }]
    workerGroupSpecs:
      - groupName: players
        replicas: 0
        minReplicas: 0
        maxReplicas: 8
        rayStartParams: {}
        template:
          spec:
            containers:
              - name: player
                image: YOUR_REGISTRY/trickwise
                resources: { limits: { cpu: "8", memory: 8Gi } }
