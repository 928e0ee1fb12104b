"""Fuses and filters each capture into one cloud of the object."""

from std_msgs.msg import Header

from sograb_ros.grasp.body.subject import fingers_of
from sograb_ros.grasp.find.finder import EMPTY, find_object
from sograb_ros.grasp.protocol.cycle import GRASPED, RESCANNED, SQUEEZED, UNGRASPED
from sograb_ros.grasp.settings import GraspSettings
from sograb_ros.nodes.core.processor import Inbox, Processor
from sograb_ros.nodes.grasp.convert import object_cloud
from sograb_ros.nodes.grasp.topics import EMPTY_SCENE, OBJECT_CLOUD
from sograb_ros.runs import decode
from sograb_ros.suites.grasp.recorded import check_pixel, decode_scan

_LATER = (RESCANNED, SQUEEZED, GRASPED)  # phases in which the object is known by its ungrasped scan


class Fusion(Processor[GraspSettings]):
    """Turns `capture` and the frames that it names into `grasp/object_cloud`."""

    default_name = "fusion"
    options = {"cameras": (None, "The names of the cameras to fuse; unset: the rig's")}
    settings_class = GraspSettings
    own_settings = ("filter",)
    inputs = (EMPTY_SCENE,)
    outputs = (OBJECT_CLOUD,)

    def setup(self) -> None:
        """Listen to the cameras."""
        super().setup()
        self._base_frame = self.rig.arm.base_frame
        self.follow_cameras(self.option("cameras") or self.rig.grasp.cameras)

    def advance(self, inbox: Inbox[GraspSettings]) -> None:
        """Publish a cloud for each capture, once its frames and what it depends on are in."""
        settings, empty = inbox.settings.filter.for_gripper(inbox.labels.get("gripper")), None
        if settings.empty_scene:
            if not inbox.on(EMPTY_SCENE):
                return
            empty = decode_scan(inbox.on(EMPTY_SCENE)[0]).points
        inbox.captures.sort(key=lambda entry: entry[0].phase in _LATER)
        first = inbox.on(OBJECT_CLOUD)  # this node's own cloud of the ungrasped object
        while inbox.captures and (first or inbox.captures[0][0].phase not in _LATER):
            capture, views = inbox.captures.pop(0)
            if capture.phase == EMPTY:
                continue
            like = decode_scan(first[-1]) if capture.phase in _LATER else None
            lifted = capture.phase != SQUEEZED
            fingers = fingers_of(inbox.settings.body, inbox.labels, like, lifted) if like else None
            check_pixel(settings, workspace := decode.workspace(capture))
            scan = find_object(views, workspace, settings, like, empty, fingers)
            header = Header(stamp=capture.frames[-1].header.stamp, frame_id=self._base_frame)
            message = object_cloud(header, capture.phase, scan)
            message.tag = capture.tag
            if capture.phase == UNGRASPED:
                first.append(message)
            self.publish(OBJECT_CLOUD, message)


NODE = Fusion
