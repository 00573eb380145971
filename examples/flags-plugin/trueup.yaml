version: 1
plugins: [./index.js]
targets:
  shop: { type: flags, folder: live }
resources:
  new-checkout:
    type: flags.flag
    target: shop
    spec:
      name: new-checkout
      enabled: true
      percent: 10 # of all visitors
