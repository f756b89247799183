# Karmada refuses a schedule with the hour 25. Try 7.
apiVersion: autoscaling.karmada.io/v1alpha1
kind: CronFederatedHPA
metadata:
  name: morning-rush
  namespace: shop
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: web
  rules:
    - name: scale-up
      schedule: "30 25 * * 1-5"
      timeZone: Europe/Berlin
      targetReplicas: 12
---
# OpenKruise fills in what this job leaves open.
apiVersion: apps.kruise.io/v1beta1
kind: ImagePullJob
metadata:
  name: warm-web
  namespace: shop
spec:
  image: registry.example.com/shop/web:1.4
  parallelism: 10
  completionPolicy:
    type: Always
