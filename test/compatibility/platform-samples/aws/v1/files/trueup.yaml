version: 1
name: sample
targets:
  it:
    type: aws
resources:
  changed:
    target: it
    type: AWS::SSM::Parameter
    spec:
      Name: /sample/changed
      Type: String
      Value: after
  cut:
    target: it
    type: AWS::SSM::Parameter
    spec:
      Name: /sample/cut
      Type: String
      Value: made
