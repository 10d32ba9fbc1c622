"""What a server allows, and how long it waits."""

from pydantic import Field, PositiveFloat, PositiveInt

from themind._plumbing.validation import Checked
from themind.live import SECONDS_PER_COUNT

Seconds = PositiveFloat


class Limits(Checked):
    tables: PositiveInt = Field(250, description="Games at once, practice rounds included")
    guests: PositiveInt = Field(800, description="Visitors at once, and also open connections")
    message_bytes: PositiveInt = Field(32_768, description="Size of one message from a page")
    messages_per_second: PositiveInt = Field(30, description="From one page, and the largest burst")
    reply_seconds: Seconds = Field(5, description="A page that is silent for this long is lost")
    absence_seconds: Seconds = Field(120, description="How long anyone waits for a missing partner")
    lobby_seconds: Seconds = Field(900, description="How long a table waits to be filled")
    idle_seconds: Seconds = Field(180, description="A silence this long pauses the table")
    thinking_seconds: Seconds = Field(120, description="For an agent to answer one observation")
    keep_seconds: Seconds = Field(
        1800, description="How long a seat is kept if nobody waits for it"
    )
    count_seconds: Seconds = Field(SECONDS_PER_COUNT, description="The length of one count")


def limits_table() -> str:
    fields = Limits.model_fields.items()
    rows = (f"| `{name}` | {field.default:,} | {field.description} |\n" for name, field in fields)
    return "| Limit | Value | Meaning |\n| --- | --- | --- |\n" + "".join(rows)
