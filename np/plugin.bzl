"""The macro that declares a plugin."""

load("//third_party:proto.bzl", "np_proto")

def _write_configs_impl(ctx):
    files = []
    for index, text in enumerate(ctx.attr.configs):
        files.append(ctx.actions.declare_file("%s_%d.pbtxt" % (ctx.label.name, index)))
        ctx.actions.write(files[-1], text)
    return [DefaultInfo(files = depset(files))]

_write_configs = rule(
    implementation = _write_configs_impl,
    attrs = {"configs": attr.string_list(allow_empty = False)},
)

def np_plugin(name, conformance, srcs = [], hdrs = [], deps = [], proto_deps = [], test_data = [], **kwargs):
    """A plugin from NAME.proto and NAME.cc, with its conformance test.

    Args:
      name: the library, which registers the plugin in whatever links it.
      conformance: text protos of np.ConformanceCase. The test NAME_conformance
        holds each to the checks that match its capabilities. They may name any
        of ardnp's own plugins too.
      srcs: further sources.
      hdrs: headers, for code that uses the plugin directly.
      deps: libraries, such as //np/core.
      proto_deps: further np_proto targets that NAME.proto imports.
      test_data: files that the conformance cases name.
      **kwargs: visibility and the like.
    """
    np_proto(
        name = name + "_proto",
        src = name + ".proto",
        deps = proto_deps + [
            Label("//np/core:options_proto"),
            Label("//np/core:plugins_proto"),
        ],
        **kwargs
    )
    native.cc_library(
        name = name,
        srcs = [name + ".cc"] + srcs,
        hdrs = hdrs,
        deps = [name + "_proto"] + deps,
        alwayslink = True,
        tags = ["np_plugin"],
        **kwargs
    )
    if not conformance:
        return
    _write_configs(name = name + "_cases", configs = conformance)
    native.cc_test(
        name = name + "_conformance",
        size = "small",
        args = ["$(rootpaths %s_cases)" % name],
        data = [name + "_cases"] + test_data,
        deps = [name, Label("//np/testing:conformance_main")],
    )

def np_plugins(name = "plugins"):
    """Gathers every plugin that the BUILD file has declared so far.

    Args:
      name: the library that links them all.
    """
    native.cc_library(
        name = name,
        visibility = [Label("//np:__pkg__")],
        deps = [rule["name"] for rule in native.existing_rules().values() if "np_plugin" in rule.get("tags", [])],
    )
