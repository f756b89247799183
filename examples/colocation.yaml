# Koordinator runs the pods that this profile selects on spare capacity, as batch pods.
apiVersion: config.koordinator.sh/v1alpha1
kind: ClusterColocationProfile
metadata:
  name: nightly
spec:
  selector:
    matchLabels:
      tier: nightly
  qosClass: BE
  priorityClassName: koord-batch
  schedulerName: koord-scheduler
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: sales-report
  namespace: shop
spec:
  schedule: "30 2 * * *"
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            tier: nightly
        spec:
          restartPolicy: Never
          containers:
            - name: report
              image: registry.example.com/shop/report:1.8.0
              resources:
                limits:
                  cpu: 2
                  memory: 4Gi
