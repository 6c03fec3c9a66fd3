#include "frontend/runtime/triton_cache.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include "frontend/support/files.h"
#include "frontend/support/strings.h"
#include "isa/lanes.h"

namespace gcnsim::frontend {

namespace {

// Triton follows LLVM's main branch, whose IR older compilers cannot read.
constexpr const char* kTritonCompiler = "clang-22";
constexpr const char* kTritonWavesKey = "amdgpu-waves-per-eu";

std::filesystem::path beside(std::filesystem::path file, std::string_view extension) {
  return file.replace_extension(extension);
}

// "%x: !tt.ptr<f16> {tt.divisibility = 16 : i32} loc(...)". MLIR's integers have no sign, and bf16 goes as its bits.
TritonKernel::Parameter read_triton_parameter(std::string_view declaration) {
  const std::string_view type = text_after(declaration, ": ", " ");
  std::string name(type.starts_with("!tt.ptr<") ? text_after(type, "<", ",>") : type);
  if (name == "bf16") name = "ushort";
  if (name == "i1") name = "bool";
  if (name.starts_with("f8")) name = "uchar";
  return {std::string(text_after(declaration, "%", ":")), find_type(name) ? name : ""};
}

std::optional<std::vector<TritonKernel::Parameter>> read_triton_parameters(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) return std::nullopt;
  const std::string text = read_text_file(file);
  std::string_view list = text_after(text_after(text, "tt.func public @", "\n"), "(", "");
  list = list.substr(0, list.rfind(") attributes"));
  std::vector<TritonKernel::Parameter> parameters;
  for (const std::string_view piece : split_list(list))
    if (piece.starts_with('%')) parameters.push_back(read_triton_parameter(piece));
  return parameters;
}

}  // namespace

std::optional<TritonKernel> find_triton_kernel(const std::filesystem::path& file) {
  const std::string extension = extension_of(file);
  const bool is_only_tritons = extension == ".llir" || extension == ".amdgcn";
  if (!is_only_tritons && extension != ".hsaco") return std::nullopt;
  const std::filesystem::path metadata = beside(file, ".json");
  std::error_code unusable;  // reading the file says why
  const bool has_metadata = exists(metadata, unusable);
  if (!is_only_tritons && !has_metadata) return std::nullopt;
  if (!has_metadata && exists(file, unusable)) {
    throw InputError(
        fmt::format("{} needs {} beside it, from the same folder of Triton's cache, for its group and its LDS",
                    file.string(), metadata.filename().string()));
  }
  const std::string text = read_text_file(exists(file, unusable) ? metadata : file);
  if (!is_only_tritons && !contains(text, "\"num_warps\"")) return std::nullopt;
  try {
    const YAML::Node facts = YAML::Load(text);  // JSON is YAML too
    if (facts["target"]["backend"].as<std::string>() != "hip")
      throw InputError(fmt::format("{}: Triton compiled this kernel for another maker's GPU", metadata.string()));
    return TritonKernel{
        .processor = facts["target"]["arch"].as<std::string>(),
        .group_items = facts["num_warps"].as<std::uint16_t>() * isa::kLanes,
        .lds_bytes = static_cast<int>(facts["shared"].as<std::uint32_t>() & INT32_MAX),
        .fuses_floats = facts["enable_fp_fusion"].as<bool>(true),
        .needs_scratch_buffer = facts["global_scratch_size"].as<int>(0) + facts["profile_scratch_size"].as<int>(0) != 0,
        .parameters = read_triton_parameters(beside(file, ".ttir"))};
  } catch (const YAML::Exception&) {
    throw InputError(
        fmt::format("{} is not Triton's metadata, with a target, num_warps and shared", metadata.string()));
  }
}

CompileSpec TritonKernel::as_triton_compiles(CompileSpec spec, const isa::Target& target) const {
  if (processor != target.name) {
    throw InputError(
        fmt::format("{}: Triton made it for {}, but the device is a {}; without --device, the code picks its own",
                    spec.file.string(), processor, target.name));
  }
  if (spec.compiler.empty()) spec.compiler = kTritonCompiler;
  if (extension_of(spec.file) == ".llir")
    spec.build_options.insert(spec.build_options.begin(), {"-Xclang", "-disable-llvm-passes",
                                                           fuses_floats ? "-ffp-contract=fast" : "-ffp-contract=off"});
  return spec;
}

void TritonKernel::restate(BudgetPlan& plan, const IrKernel& declared, const Budget& budget) {
  IrAttributes& attributes = plan.kernel.attributes;
  if (!budget.vgprs || budget.sgprs || attributes.contains("amdgpu-num-vgpr")) return;
  const auto own = declared.attributes.find(kTritonWavesKey);
  const std::string_view before = own != declared.attributes.end() ? std::string_view(own->second) : "0";
  const std::string waves(split(attributes[kTritonWavesKey], ",").front());
  // Triton gives only the lower count before its version 3.5, and writes 0 where the user gave none.
  if (!contains(before, ",")) attributes[kTritonWavesKey] = waves;
  if (before.starts_with('0'))
    std::erase_if(plan.notes, [](const Note& note) { return note.kind == Note::Kind::kBudget; });
  plan.attribute = "waves_per_eu=" + waves;
}

void TritonKernel::complete(Kernel& kernel) const {
  kernel.dialect = Dialect::kTriton;
  kernel.required_group = group();
  kernel.lds_bytes += lds_bytes;
  kernel.needs_dynamic_lds = false;
  if (!parameters || parameters->size() > kernel.parameters.size()) return;
  // The launcher adds pointers to scratch buffers of its own, which are null unless the kernel asks for them.
  if (!needs_scratch_buffer) kernel.parameters.resize(parameters->size());
  for (std::size_t position = 0; position < parameters->size(); ++position) {
    KernelParameter& parameter = kernel.parameters[position];
    const auto& [name, type_name] = (*parameters)[position];
    parameter.name = name;
    if (const std::optional<ValueType> type = find_type(type_name)) {
      parameter.type = type;
      parameter.type_name =
          std::string(type->common_scalar()->name()) + (parameter.kind == KernelParameter::Kind::kBuffer ? "*" : "");
    }
  }
}

}  // namespace gcnsim::frontend
