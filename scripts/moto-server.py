"""moto's own server, spared the work that it would repeat after each reset."""
import copy
import gc

from moto.iam.models import IAMBackend
from moto.server import main

read_policies = IAMBackend._init_aws_policies
known = {}


def aws_policies(backend):
    """AWS's own policies are megabytes of JSON. Each account gets copies, which count their attachments."""
    place = backend.account_id, backend.region_name
    if place not in known:
        known[place] = read_policies(backend)
    return [copy.copy(policy) for policy in known[place]]


IAMBackend._init_aws_policies = aws_policies
# Most of its objects are service models, which last. Looking for cycles among them often is wasted time.
gc.set_threshold(1_000_000)
main()
