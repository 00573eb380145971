#!/usr/bin/python3
"""A stand-in for the docker command, which runs nothing. It answers in the shapes that the Engine API documents for
ContainerInspect and ImageInspect. It keeps its containers in ~/docker.json and notes its calls in ~/docker.calls."""
import json, os, secrets, sys

HOME = os.path.expanduser('~')
IMAGE = {'Id': 'sha256:' + 'ab' * 32, 'Config': {
    'Env': ['PATH=/usr/bin', 'NGINX_VERSION=1.27'], 'Cmd': ['nginx'], 'Entrypoint': ['/entry.sh'], 'User': '',
    'Labels': {'maintainer': 'nginx'}, 'Volumes': {'/cache': {}}}}
IMAGE_NAMES = ['nginx', 'nginx:latest', 'docker.io/library/nginx:latest', 'ab' * 32]


def fail(message):
    sys.exit('Error response from daemon: ' + message)


def create(arguments):
    options = {}
    while arguments[0].startswith('--'):
        name, value = arguments.pop(0)[2:].split('=', 1)
        options.setdefault(name, []).append(value)
    one = lambda name, default='': options.get(name, [default])[0]
    supplied, bindings, mounts = IMAGE['Config'], {}, []
    for port in options.get('publish', []):
        address, outer, inner = (['', ''] + port.split(':'))[-3:]
        key = inner if '/' in inner else inner + '/tcp'
        bindings.setdefault(key, []).append({'HostIp': address, 'HostPort': outer})
    for volume in options.get('volume', []) + [secrets.token_hex(32) + ':/cache']:
        source, target, mode = (volume.split(':') + [''])[:3]
        mount = {'Type': 'bind', 'Source': source, 'Destination': target, 'Mode': mode, 'RW': mode != 'ro'}
        if not source.startswith('/'):
            mount.update(Type='volume', Name=source, Source=f'/var/lib/docker/volumes/{source}/_data', Mode=mode or 'z')
        mounts.append(mount)
    env = [line for path in options.get('env-file', []) for line in open(path).read().splitlines()]
    env += [it if '=' in it else f'{it}={os.environ[it]}' for it in options.get('env', [])]
    policy, _, retries = one('restart', 'no').partition(':')
    containers.append({
        'Id': secrets.token_hex(32), 'Image': IMAGE['Id'], 'Name': '/' + one('name'), 'RestartCount': 0,
        'State': {'Running': False, 'Paused': False, 'Restarting': False, 'ExitCode': 0},
        'HostConfig': {'NetworkMode': one('network', 'default'), 'PortBindings': bindings, 'CapAdd': None,
                       'RestartPolicy': {'Name': policy, 'MaximumRetryCount': int(retries or 0)}},
        'Mounts': mounts,
        'Config': {**supplied, 'Image': arguments[0], 'Cmd': arguments[1:] or supplied['Cmd'], 'User': one('user'),
                   'Env': env + supplied['Env'],
                   'Labels': {**supplied['Labels'], **dict(it.split('=', 1) for it in options.get('label', []))}},
        'NetworkSettings': {'Networks': {one('network', 'bridge'): {}}}})


def find(name):
    named = [it for it in containers if it['Name'] == '/' + name]
    return next(iter(named or [it for it in containers if it['Id'].startswith(name)]), None)


verb, *rest = sys.argv[1:]
print(verb, *rest, file=open(HOME + '/docker.calls', 'a'))
if os.path.exists(HOME + '/docker.down'):
    print('[]')
    sys.exit('Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?')
containers = json.load(open(HOME + '/docker.json')) if os.path.exists(HOME + '/docker.json') else []

if verb == 'container':
    print(json.dumps([find(name) for name in rest[1:] if find(name)], indent=4))
    sys.exit('\n'.join('Error: No such container: ' + name for name in rest[1:] if not find(name)) or 0)
if verb in ('image', 'pull'):
    if rest[-1] not in IMAGE_NAMES:
        fail(f'pull access denied for {rest[-1]}')
    print(json.dumps([IMAGE], indent=4))
    sys.exit(0)
if verb == 'create':
    create(rest)
elif verb == 'rm':
    containers.remove(find(rest[0]))
else:
    find(rest[0])['State']['Running'] = {'start': True, 'restart': True, 'stop': False}[verb]
with open(HOME + '/docker.json', 'w') as state:
    json.dump(containers, state)
