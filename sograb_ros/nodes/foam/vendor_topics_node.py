"""Logs squeezes from the topics of a vendor's own ROS driver."""

from sograb_ros.drivers.squeezers.vendor_jaws import VendorJaws
from sograb_ros.nodes.foam.squeezer import SqueezerNode
from sograb_ros.nodes.foam.topic_stream import TopicStream
from sograb_ros.rig.squeezers import SqueezerSettings


class VendorTopicsNode(SqueezerNode):
    """Turns any two numeric fields into samples. The lab's own controller moves the jaws."""

    default_name = "vendor_topics"

    def make_jaws(self, settings: SqueezerSettings) -> VendorJaws:
        """Return the listener."""
        vendor = settings.vendor
        assert vendor, "the settings refuse this driver without it"
        width = TopicStream(self, vendor.width, settings.timeout)
        signal = TopicStream(self, vendor.signal, settings.timeout)
        return VendorJaws(settings, vendor, width, signal)


NODE = VendorTopicsNode
