"""Gives each primitive its final ratio."""

from sensor_msgs.msg import CompressedImage

from sograb_ros import caveats
from sograb_ros.cloth.overhead.ratio import draw_masks, measure
from sograb_ros.cloth.overlay import jpeg
from sograb_ros.msg import ClothScore
from sograb_ros.nodes.cloth.convert import image, read_views
from sograb_ros.nodes.cloth.topics import SCORE, VIEWS
from sograb_ros.nodes.cloth.wiring import FIELDS
from sograb_ros.nodes.core.display import IMAGE
from sograb_ros.nodes.core.processor import Inbox, Processor
from sograb_ros.nodes.encode import byte_array
from sograb_ros.settings import Settings


class ClothScoring(Processor[Settings]):
    """Turns `cloth/views` into `cloth/score`, and shows the masks on `dashboard/image`."""

    default_name = "scoring"
    settings_class = Settings
    inputs = (VIEWS,)
    outputs = (SCORE,)

    def setup(self) -> None:
        """Offer the picture too."""
        super().setup()
        self.advertise(IMAGE)

    def advance(self, inbox: Inbox[Settings]) -> None:
        """Publish the score, once the views are in."""
        if not inbox.on(VIEWS):
            return
        views = inbox.on(VIEWS)[0]
        inbox.messages.clear()
        evidence = read_views(views)
        measurement = measure(evidence)

        picture, header = draw_masks(evidence, measurement), views.after.colours.header
        self.publish(IMAGE, image(header, picture, "rgb8"))
        score = ClothScore(
            tag=views.tag,
            **{field: getattr(measurement, field) for field in FIELDS.values()},
            **caveats.fields(measurement.warnings),
            picture=CompressedImage(header=header, format="jpeg", data=byte_array(jpeg(picture))),
        )
        self.publish(SCORE, score)


NODE = ClothScoring
