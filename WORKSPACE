workspace(name = "ardnp")

load("//third_party:workspace.bzl", "ardnp_workspace")

ardnp_workspace()
