apiVersion: apps/v1
kind: Deployment
metadata:
  name: trueup
  namespace: trueup-system
spec:
  replicas: 3
  selector:
    matchLabels: { app.kubernetes.io/name: trueup }
  template:
    metadata:
      labels: { app.kubernetes.io/name: trueup }
    spec:
      serviceAccountName: trueup
      enableServiceLinks: false
      # For what is under way to finish and be recorded.
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: trueup }
      containers:
        - name: operator
          image: trueup
          args:
            - operator
            - --data=/data/operator
            - --listen=:9470
            - --allow-host=trueup.trueup-system.svc
            - --secrets=/etc/trueup
          env:
            - name: TRUEUP_STATE_KEY
              valueFrom:
                secretKeyRef: { name: trueup-state-key, key: key }
            - name: HOME
              value: /data/home
          ports:
            - { name: http, containerPort: 9470 }
          readinessProbe:
            httpGet: { path: /healthz, port: http }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            - { name: server, mountPath: /etc/trueup, readOnly: true }
      volumes:
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
        # The page's tokens, and the secrets of webhooks and notifications.
        - name: server
          secret: { secretName: trueup-server, optional: true }
---
# For webhooks, which any replica passes on to the others.
apiVersion: v1
kind: Service
metadata:
  name: trueup
  namespace: trueup-system
spec:
  selector: { app.kubernetes.io/name: trueup }
  sessionAffinity: ClientIP
  ports:
    - { name: http, port: 9470, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: trueup
  namespace: trueup-system
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: trueup }
