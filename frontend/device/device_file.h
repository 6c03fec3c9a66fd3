#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/device/device.h"

namespace gcnsim::frontend {

inline constexpr std::string_view kDefaultDevice = "mi50";

// A device with what its file says about it.
struct DeviceFile {
  sim::Device device;
  std::string description;
  std::string chip;
  std::string checked_against;                              // timings of real cards; empty if there are none
  std::map<std::string, std::string, std::less<>> sources;  // by parameter key
};

// The built-in cards, oldest first.
std::vector<DeviceFile> built_in_devices();

// `name` is a built-in card, its chip, a GCN target (in any letter case), or the path of a TOML file.
// A target that no card has gets the nearest card's parameters. Each setting is "KEY=VALUE".
// Throws InputError.
DeviceFile load_device(std::string_view name, std::span<const std::string> settings = {});

// Applies each "KEY=VALUE", and leaves sim::validate to the caller. Throws InputError.
sim::Device with_settings(sim::Device device, std::span<const std::string> settings);

// Throws InputError if no device could take this KEY=VALUE, whatever its other parameters.
void check_device_setting(std::string_view setting);

// Every KEY of a setting that can change a result.
std::vector<std::string> device_keys();

// A complete device file, with each parameter's meaning, unit and source, which loads as the same device.
std::string to_toml(const DeviceFile& file);

}  // namespace gcnsim::frontend
