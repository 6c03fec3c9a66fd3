#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tools/results/row.h"

// The little of HDF5 that results files need: groups, attributes and 1-D datasets of Values.
namespace gcnsim::tools::hdf5 {

// An HDF5 failure. The message gives only the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// In the order of Value's alternatives. Each can hold the values of those before it.
enum class Type : std::uint8_t { kInteger = 1, kReal, kText };

// An open file, group, dataset or other thing of the library's.
class Handle {
 public:
  using Id = std::int64_t;
  using Closer = int (*)(Id);

  Handle(Id id, Closer closer);
  Handle(Handle&& other) noexcept : id_(other.id_), closer_(std::exchange(other.closer_, nullptr)) {}
  ~Handle();

  Id id() const { return id_; }
  // Unlike the destructor, this reports data that could not be written.
  void close();

 private:
  Id id_;
  Closer closer_;
};

Handle create_file(const std::filesystem::path& path);
Handle open_file(const std::filesystem::path& path);

// Makes any parents too.
Handle create_group(const Handle& parent, const std::string& name);
Handle create_dataset(const Handle& group, const std::string& name, Type type, std::size_t size);
Handle open_member(const Handle& parent, const std::string& name);
// In the order of their creation, if the file has kept it.
std::vector<std::string> member_names(const Handle& group);

// `missing` is stored for each missing value, and has the dataset's type.
void write_values(const Handle& dataset, std::size_t first, std::span<const Value> values, const Value& missing);
struct Range {
  std::size_t first = 0;
  std::size_t most = SIZE_MAX;
};
std::vector<Value> read_values(const Handle& dataset, Range range = {});

void write_attribute(const Handle& owner, const std::string& name, const Value& value);
void write_text_list(const Handle& owner, const std::string& name, const std::vector<std::string>& texts);
// Empty if there is no such attribute.
std::vector<Value> read_attribute(const Handle& owner, const std::string& name);

}  // namespace gcnsim::tools::hdf5
