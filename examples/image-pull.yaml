# Kruise refuses this job: a pull may take 600 seconds by default, which is longer than its deadline.
apiVersion: apps.kruise.io/v1beta1
kind: ImagePullJob
metadata:
  name: warm-storefront
  namespace: shop
spec:
  image: registry.example.com/shop/storefront:2.4.1
  parallelism: 10
  selector:
    matchLabels:
      pool: web
  completionPolicy:
    type: Always
    activeDeadlineSeconds: 300
