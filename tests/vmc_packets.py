"""What a VMC sender would say of a take, built with python-osc."""

import socket

from posewright.core.formats.stage import FLIP_Z, to_stage
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder


def message(address, *values):
    builder = OscMessageBuilder(address)
    for value in values:
        builder.add_arg(value)
    return builder.build()


def packets_of(take, start=0.0):
    """A bundle for each row. Serials tell nothing about roles."""
    kinds = ["Hmd", "Con", "Con", *["Tra"] * 8]
    for time, poses in zip(take.times, to_stage(take) * FLIP_Z, strict=True):
        bundle = OscBundleBuilder(IMMEDIATELY)
        bundle.add_content(message("/VMC/Ext/T", float(start + time)))
        for index in reversed(range(len(poses))):
            serial = f"LHR-{index * 7 % 11}"
            bundle.add_content(
                message(f"/VMC/Ext/{kinds[index]}/Pos", serial, *poses[index].tolist())
            )
        yield bundle.build().dgram


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def send(port, *packets):
    with socket.socket(type=socket.SOCK_DGRAM) as sender:
        for packet in packets:
            sender.sendto(packet, ("127.0.0.1", port))
