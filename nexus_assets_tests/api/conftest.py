from nexus_assets_tests.api.crowded import crowded  # noqa: F401
from nexus_assets_tests.api.world import nexus, world  # noqa: F401
