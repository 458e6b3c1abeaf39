# Three shards as an indexed Job (Kubernetes 1.29 or later). Each pod holds its own stack, as a sidecar.
# `example/e2e` is the image of the host with the suite copied to /suite, and `example/shop` is the application.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: e2e-reports
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: e2e-shards
spec:
  completionMode: Indexed
  completions: 3
  parallelism: 3
  # A red shard is not run again, and does not stop the others.
  backoffLimitPerIndex: 0
  template:
    spec:
      restartPolicy: Never
      securityContext:
        runAsUser: 1000
        fsGroup: 1000
      initContainers:
        - name: shop
          image: example/shop
          restartPolicy: Always
          volumeMounts:
            - { name: logs, mountPath: /var/log/shop }
      containers:
        - name: tapgate
          image: example/e2e
          command: [sh, -c]
          args:
            - |
              shard=$(( JOB_COMPLETION_INDEX + 1 ))
              exec tapgate run --shard "$shard/3" --report-dir "/reports/shard-$shard"
          volumeMounts:
            - { name: logs, mountPath: /var/log/shop, readOnly: true }
            - { name: reports, mountPath: /reports }
      volumes:
        - name: logs
          emptyDir: {}
        - name: reports
          persistentVolumeClaim:
            claimName: e2e-reports
---
# Its exit code is the verdict. Once the shards have ended:
#   kubectl patch job e2e-verdict --patch '{"spec": {"suspend": false}}'
# Delete the claim with the Jobs, so that no shard of this run is merged into the next.
apiVersion: batch/v1
kind: Job
metadata:
  name: e2e-verdict
spec:
  suspend: true
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      securityContext:
        runAsUser: 1000
        fsGroup: 1000
      containers:
        - name: tapgate
          image: example/e2e
          args: [report, /reports/shard-1, /reports/shard-2, /reports/shard-3, --report-dir, /reports/merged]
          volumeMounts:
            - { name: reports, mountPath: /reports }
      volumes:
        - name: reports
          persistentVolumeClaim:
            claimName: e2e-reports
