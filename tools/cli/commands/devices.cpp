#include "frontend/device/device_file.h"
#include "isa/error.h"
#include "tools/cli/commands/commands.h"
#include "tools/cli/launch_options.h"
#include "tools/views/json.h"
#include "tools/views/tables.h"

namespace gcnsim::tools {
namespace {

std::string show_devices(const Arguments& arguments) {
  if (arguments.operands.empty()) {
    if (arguments.has("set")) throw InputError("--set needs the NAME of a device");
    const std::vector<frontend::DeviceFile> devices = frontend::built_in_devices();
    return arguments.has("json") ? devices_json(devices) : devices_text(devices);
  }
  const frontend::DeviceFile device = frontend::load_device(arguments.operands.front(), arguments.values("set"));
  return arguments.has("json") ? devices_json({device}) : frontend::to_toml(device);
}

}  // namespace

Command devices_command() {
  OptionGroup settings = device_options();
  std::erase_if(settings.options, [](const Option& option) { return option.name == "device"; });
  return {.name = "devices",
          .operand = "[NAME]",
          .summary = "List the devices, or print one's parameters",
          .description =
              "Lists the built-in devices. With a NAME, prints every parameter of that device with its "
              "meaning, unit and source, as a TOML file that you can edit and pass to --device.",
          .option_groups = {settings, {"Output", {json_option()}}},
          .examples = {"r9-nano", "vega64 --set simd.vgprs=512 > large-file.toml"},
          .run = show_devices};
}

}  // namespace gcnsim::tools
