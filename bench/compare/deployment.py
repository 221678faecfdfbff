"""The servers of each topology, and the one configuration file through which the contenders find them."""

import json
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from .build import Programs
from .processes import started
from .server import HOST, Server, free_port, redis_server, wait_until

SINGLE, MASTER_SLAVE, SENTINEL, CLUSTER = "single", "master-slave", "sentinel", "cluster"
TLS, DELAYED = "tls", "delayed"
"""One server: behind TLS, and behind a proxy that lengthens the round trip."""

FAILOVER_TAG = "{failover}"
"""The hash tag of the locks that the failover workload takes."""

_QUICK_SYNC = "repl-diskless-sync-delay 0"
_SLOTS = 16384
_MASTERS = 3
_ADDED_MICROSECONDS = 1000


@dataclass(frozen=True)
class Deployment:
    master: Server
    """On a cluster, the one that owns FAILOVER_TAG."""
    replica: Server | None
    config_file: Path
    """In Redisson's format."""
    url: str
    """How a client that knows one server reaches the master."""


@dataclass(frozen=True)
class _Plan:
    start: Callable[..., Server]
    for_failover: bool
    scratch: Path

    @property
    def down_after_ms(self) -> int:
        """Long where the servers will be kept too busy to answer each other promptly."""
        return 1000 if self.for_failover else 15000


_Started = tuple[Server, Server | None, dict[str, object]]


@contextmanager
def deploy(topology: str, scratch: Path, programs: Programs, for_failover: bool = False) -> Iterator[Deployment]:
    with ExitStack() as stack:
        plan = _Plan(lambda *arguments: stack.enter_context(redis_server(scratch, *arguments)), for_failover, scratch)
        builders = {SINGLE: _single, MASTER_SLAVE: _master_slave, SENTINEL: _sentinel, CLUSTER: _cluster, TLS: _tls}
        master, replica, config = builders[SINGLE if topology == DELAYED else topology](plan)
        url = master.url
        if topology == DELAYED:
            proxy = stack.enter_context(started([programs.delay_proxy, url, str(_ADDED_MICROSECONDS)]))
            assert proxy.stdout
            url = proxy.stdout.readline().strip()
            config = {"singleServerConfig": {"address": url}}
        config_file = scratch / f"{topology}-{master.port}.yaml"
        config_file.write_text(json.dumps(config))
        yield Deployment(master, replica, config_file, url)


def _tls(plan: _Plan) -> _Started:
    """The certificate is not verified: handshakes are not measured."""
    key, certificate, port = plan.scratch / "key.pem", plan.scratch / "certificate.pem", free_port()
    request = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    request += ["-subj", "/CN=bench", "-keyout", str(key), "-out", str(certificate)]
    subprocess.run(request, capture_output=True, check=True)
    files = [f'tls-key-file "{key}"', f'tls-cert-file "{certificate}"']
    server = plan.start([f"tls-port {port}", "tls-auth-clients no", *files])
    return server, None, {"sslVerificationMode": "NONE", "singleServerConfig": {"address": f"rediss://{HOST}:{port}"}}


def _single(plan: _Plan) -> _Started:
    server = plan.start()
    return server, None, {"singleServerConfig": {"address": server.url}}


def _master_and_replica(plan: _Plan) -> tuple[Server, Server]:
    master = plan.start([_QUICK_SYNC])
    replica = plan.start([f"replicaof {HOST} {master.port}"])
    _await_replica(master)
    # A master can hold writes back for a second after it reports a new replica as online.
    master.ask("SET", "replicated", "yes")
    wait_until("replication to begin", lambda: "yes" in replica.ask("GET", "replicated"))
    return master, replica


def _await_replica(master: Server) -> None:
    wait_until("the replica", lambda: "state=online" in master.ask("INFO", "replication"))


def _master_slave(plan: _Plan) -> _Started:
    master, replica = _master_and_replica(plan)
    section = {"masterAddress": master.url, "slaveAddresses": [replica.url], "readMode": "MASTER"}
    return master, replica, {"masterSlaveServersConfig": section}


def _sentinel(plan: _Plan) -> _Started:
    master, replica = _master_and_replica(plan)
    settings = [
        f"sentinel monitor bench {HOST} {master.port} 2",
        f"sentinel down-after-milliseconds bench {plan.down_after_ms}",
        "sentinel failover-timeout bench 2000",
    ]
    sentinels = [plan.start(settings, ["--sentinel"]) for _ in range(3)]
    wait_until("the sentinels to meet", lambda: _all_say(sentinels, "slaves=1,sentinels=3", "INFO", "sentinel"))
    section = {"masterName": "bench", "sentinelAddresses": [each.url for each in sentinels], "readMode": "MASTER"}
    return master, replica, {"sentinelServersConfig": section}


def _cluster(plan: _Plan) -> _Started:
    """Three masters; for a failover, the one that will be killed has a replica."""
    nodes: list[Server] = []
    for _ in range(_MASTERS + plan.for_failover):
        bus_port = free_port()
        settings = ["cluster-enabled yes", f"cluster-port {bus_port}", f"cluster-node-timeout {plan.down_after_ms}"]
        node = plan.start([*settings, _QUICK_SYNC])
        for earlier in nodes:
            earlier.ask("CLUSTER", "MEET", HOST, str(node.port), str(bus_port))
        nodes.append(node)

    share = -(-_SLOTS // _MASTERS)
    for index, node in enumerate(nodes[:_MASTERS]):
        node.ask("CLUSTER", "ADDSLOTSRANGE", str(index * share), str(min((index + 1) * share, _SLOTS) - 1))
    wait_until("the cluster", lambda: _all_say(nodes, "cluster_state:ok", "CLUSTER", "INFO"))

    master = nodes[int(nodes[0].ask("CLUSTER", "KEYSLOT", FAILOVER_TAG)) // share]
    replica = nodes[-1] if plan.for_failover else None
    if replica:
        replica.ask("CLUSTER", "REPLICATE", master.ask("CLUSTER", "MYID").strip())
        _await_replica(master)
        wait_until("all nodes to know the replica", lambda: _all_say(nodes, "slave", "CLUSTER", "NODES"))
    section = {"nodeAddresses": [node.url for node in nodes], "readMode": "MASTER"}
    return master, replica, {"clusterServersConfig": section}


def _all_say(servers: Sequence[Server], text: str, *question: str) -> bool:
    return all(text in server.ask(*question) for server in servers)
