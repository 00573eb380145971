kind: gvc
name: shop
spec:
  staticPlacement:
    locationLinks:
      - //location/aws-eu-central-1 # near the customers
