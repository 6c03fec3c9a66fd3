#include "tools/results/hdf5.h"

#include <hdf5.h>

#include <functional>

#include "frontend/support/limits.h"
#include "frontend/support/strings.h"

namespace gcnsim::tools::hdf5 {
namespace {

// The cause of the last failure: the system's message for a system call, or else HDF5's innermost one.
std::string last_cause() {
  std::string cause = "the HDF5 library failed";
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  const std::string_view system_cause = frontend::text_after(cause, "error message = '", "'");
  return system_cause.empty() ? cause : std::string(system_cause);
}

template <typename Result>
Result checked(Result result) {
  if (result < 0) throw Error(last_cause());
  return result;
}

Handle properties(hid_t kind) { return {H5Pcreate(kind), H5Pclose}; }

// Every use of the library starts here.
Handle file_access() {
  H5dont_atexit();  // its clean-up crashes on a file that a full disk kept from closing
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access = properties(H5P_FILE_ACCESS);
  // Turns off locking: a finished file never changes, and clusters' file systems often have no locks.
  checked(H5Pset_file_locking(access.id(), false, true));
  checked(H5Pset_sieve_buf_size(access.id(), 0));  // writes come in blocks already
  return access;
}

Handle object_creation(hid_t kind) {
  Handle creation = properties(kind);
  checked(H5Pset_obj_track_times(creation.id(), false));
  return creation;
}

Handle link_creation() {
  Handle creation = properties(H5P_LINK_CREATE);
  checked(H5Pset_char_encoding(creation.id(), H5T_CSET_UTF8));
  checked(H5Pset_create_intermediate_group(creation.id(), 1));
  return creation;
}

Handle data_type(Type type) {
  if (type != Type::kText) return {H5Tcopy(type == Type::kInteger ? H5T_NATIVE_INT64 : H5T_NATIVE_DOUBLE), H5Tclose};
  Handle text(H5Tcopy(H5T_C_S1), H5Tclose);
  checked(H5Tset_size(text.id(), H5T_VARIABLE));
  checked(H5Tset_cset(text.id(), H5T_CSET_UTF8));
  return text;
}

Handle list_space(hsize_t size) { return {H5Screate_simple(1, &size, nullptr), H5Sclose}; }

Type type_of(const Value& value) { return static_cast<Type>(value.index()); }

// Hands the values, as an array of `missing`'s type, to a call of the library.
void store(std::span<const Value> values, const Value& missing,
           const std::function<herr_t(hid_t, const void*)>& write) {
  if (values.empty()) return;
  const auto store_as = [&](const auto& convert) {
    std::vector<decltype(convert(missing))> array;
    for (const Value& value : values) array.push_back(convert(is_missing(value) ? missing : value));
    const Handle type = data_type(type_of(missing));
    checked(write(type.id(), static_cast<const void*>(array.data())));
  };
  std::vector<std::string> texts;
  switch (type_of(missing)) {
    case Type::kInteger:
      return store_as([](const Value& value) { return std::get<std::int64_t>(value); });
    case Type::kReal:
      return store_as([](const Value& value) { return number_in(value).value(); });
    case Type::kText:
      texts.reserve(values.size());
      return store_as([&](const Value& value) { return texts.emplace_back(value_text(value)).c_str(); });
  }
}

template <typename Element>
std::vector<Element> load_array(std::size_t size, hid_t type, const std::function<herr_t(hid_t, void*)>& read) {
  std::vector<Element> array(size);
  if (size != 0) checked(read(type, static_cast<void*>(array.data())));
  return array;
}

std::vector<Value> load(const Handle& type, const Handle& space, const std::function<herr_t(hid_t, void*)>& read) {
  if (checked(H5Sget_simple_extent_ndims(space.id())) > 1) throw Error("it has more than one dimension");
  const std::size_t size = checked(H5Sget_simple_extent_npoints(space.id()));
  if (size > frontend::kMaxStudyPoints)
    throw Error("it has more values than the limit of " + std::to_string(frontend::kMaxStudyPoints) + " points");
  const auto values_of = [](const auto& array) { return std::vector<Value>(array.begin(), array.end()); };
  const H5T_class_t kind = H5Tget_class(type.id());
  if (kind == H5T_INTEGER) return values_of(load_array<std::int64_t>(size, H5T_NATIVE_INT64, read));
  if (kind == H5T_FLOAT) return values_of(load_array<double>(size, H5T_NATIVE_DOUBLE, read));
  if (H5Tis_variable_str(type.id()) <= 0) throw Error("it holds neither numbers nor texts of variable length");
  std::vector<Value> values;
  for (char* text : load_array<char*>(size, type.id(), read)) {
    values.emplace_back(text != nullptr ? text : "");
    H5free_memory(text);
  }
  return values;
}

void add_attribute(const Handle& owner, const std::string& name, const Handle& space, std::span<const Value> values,
                   const Value& example) {
  Handle attribute(
      H5Acreate2(owner.id(), name.c_str(), data_type(type_of(example)).id(), space.id(), H5P_DEFAULT, H5P_DEFAULT),
      H5Aclose);
  store(values, example, [&](hid_t type, const void* array) { return H5Awrite(attribute.id(), type, array); });
  attribute.close();
}

}  // namespace

Handle::Handle(Id id, Closer closer) : id_(checked(id)), closer_(closer) {}

Handle::~Handle() {
  if (closer_ != nullptr) closer_(id_);
}

void Handle::close() { checked(std::exchange(closer_, nullptr)(id_)); }

Handle create_file(const std::filesystem::path& path) {
  const Handle access = file_access();
  const Handle creation = object_creation(H5P_FILE_CREATE);
  return {H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation.id(), access.id()), H5Fclose};
}

Handle open_file(const std::filesystem::path& path) {
  const Handle access = file_access();
  return {H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id()), H5Fclose};
}

Handle create_group(const Handle& parent, const std::string& name) {
  const Handle creation = object_creation(H5P_GROUP_CREATE);
  const Handle link = link_creation();
  checked(H5Pset_link_creation_order(creation.id(), H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  return {H5Gcreate2(parent.id(), name.c_str(), link.id(), creation.id(), H5P_DEFAULT), H5Gclose};
}

Handle create_dataset(const Handle& group, const std::string& name, Type type, std::size_t size) {
  const Handle creation = object_creation(H5P_DATASET_CREATE);
  const Handle link = link_creation();
  const Handle element = data_type(type);
  const Handle space = list_space(size);
  return {H5Dcreate2(group.id(), name.c_str(), element.id(), space.id(), link.id(), creation.id(), H5P_DEFAULT),
          H5Dclose};
}

Handle open_member(const Handle& parent, const std::string& name) {
  return {H5Oopen(parent.id(), name.c_str(), H5P_DEFAULT), H5Oclose};
}

std::vector<std::string> member_names(const Handle& group) {
  const Handle creation(H5Gget_create_plist(group.id()), H5Pclose);
  unsigned order = 0;
  checked(H5Pget_link_creation_order(creation.id(), &order));
  std::vector<std::string> names;
  const auto keep = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  checked(H5Literate(group.id(), order != 0 ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &names));
  return names;
}

void write_values(const Handle& dataset, std::size_t first, std::span<const Value> values, const Value& missing) {
  const hsize_t start = first;
  const hsize_t count = values.size();
  const Handle from = list_space(count);
  const Handle to(H5Dget_space(dataset.id()), H5Sclose);
  checked(H5Sselect_hyperslab(to.id(), H5S_SELECT_SET, &start, nullptr, &count, nullptr));
  store(values, missing, [&](hid_t type, const void* array) {
    return H5Dwrite(dataset.id(), type, from.id(), to.id(), H5P_DEFAULT, array);
  });
}

std::vector<Value> read_values(const Handle& dataset, Range range) {
  const Handle from(H5Dget_space(dataset.id()), H5Sclose);
  const Handle type(H5Dget_type(dataset.id()), H5Tclose);
  const auto read_into = [&](const Handle& to) {
    return load(type, to, [&](hid_t form, void* array) {
      return H5Dread(dataset.id(), form, to.id(), from.id(), H5P_DEFAULT, array);
    });
  };
  const hsize_t size = checked(H5Sget_simple_extent_npoints(from.id()));
  if (checked(H5Sget_simple_extent_ndims(from.id())) != 1 || (range.first == 0 && range.most >= size))
    return read_into(from);
  const hsize_t start = range.first;
  if (start >= size) return {};
  const hsize_t count = std::min<hsize_t>(range.most, size - start);
  checked(H5Sselect_hyperslab(from.id(), H5S_SELECT_SET, &start, nullptr, &count, nullptr));
  return read_into(list_space(count));
}

void write_attribute(const Handle& owner, const std::string& name, const Value& value) {
  add_attribute(owner, name, {H5Screate(H5S_SCALAR), H5Sclose}, {&value, 1}, value);
}

void write_text_list(const Handle& owner, const std::string& name, const std::vector<std::string>& texts) {
  add_attribute(owner, name, list_space(texts.size()), std::vector<Value>(texts.begin(), texts.end()), std::string());
}

std::vector<Value> read_attribute(const Handle& owner, const std::string& name) {
  if (checked(H5Aexists(owner.id(), name.c_str())) == 0) return {};
  const Handle attribute(H5Aopen(owner.id(), name.c_str(), H5P_DEFAULT), H5Aclose);
  return load({H5Aget_type(attribute.id()), H5Tclose}, {H5Aget_space(attribute.id()), H5Sclose},
              [&](hid_t type, void* array) { return H5Aread(attribute.id(), type, array); });
}

}  // namespace gcnsim::tools::hdf5
