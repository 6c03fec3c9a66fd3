#include "frontend/code_object/bundle.h"

#include "frontend/code_object/elf_file.h"
#include "frontend/code_object/foreign_format.h"
#include "frontend/code_object/processor.h"
#include "frontend/support/binary.h"

namespace gcnsim::frontend {

namespace {

constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kCompressedBundleMagic = "CCOB";

// The layout is from clang's "Clang Offload Bundler" page.
struct BundleEntry {
  std::uint64_t offset;
  std::uint64_t bytes;
  std::uint64_t id_length;
};

// Returns the bundle's length.
std::uint64_t read_bundle(std::string_view bundle, std::vector<GpuImage>& images) {
  std::uint64_t position = kBundleMagic.size();
  const auto count = read_at<std::uint64_t>(bundle, position);
  position += sizeof count;
  std::uint64_t end = position;
  for (std::uint64_t i = 0; i < count; ++i) {
    const auto entry = read_at<BundleEntry>(bundle, position);
    const std::string_view id = slice(bundle, position + sizeof entry, entry.id_length);
    const std::string_view bytes = slice(bundle, entry.offset, entry.bytes);
    position += sizeof entry + id.size();
    end = std::max(end, entry.offset + entry.bytes);
    if (id.starts_with("host-")) continue;
    if (!ElfFile::recognises(bytes))
      throw InputError("the bundle's entry '" + std::string(id) + "' is not a code object");
    images.push_back({processor_name(ElfFile(std::string(bytes))), bytes});
  }
  return end;
}

// A host program has one bundle for each source file, with padding between.
std::vector<GpuImage> read_bundles(std::string_view bundles) {
  if (bundles.starts_with(kCompressedBundleMagic))
    throw InputError("its offload bundle is compressed; unpack it with clang-offload-bundler --unbundle");
  std::vector<GpuImage> images;
  for (std::size_t start = 0; (start = bundles.find(kBundleMagic, start)) != bundles.npos;)
    start += read_bundle(bundles.substr(start), images);
  if (images.empty()) throw InputError("it holds no GPU code");
  return images;
}

bool is_bundle(std::string_view file) {
  return file.starts_with(kBundleMagic) || file.starts_with(kCompressedBundleMagic);
}

}  // namespace

void require_binary_start(std::string_view start) {
  refuse_foreign_format(start);
  if (!is_bundle(start) && !ElfFile::recognises(start))
    throw InputError(
        "it is neither a code object nor an offload bundle, and its name does not end in .cl, .hip, .ll, .bc, .s or "
        ".toml");
}

std::vector<GpuImage> find_gpu_images(std::string_view file) {
  require_binary_start(file);
  if (is_bundle(file)) return read_bundles(file);
  const ElfFile elf{std::string(file)};
  for (const ElfFile::Section& section : elf.sections())
    if (section.name == ".hip_fatbin")
      return read_bundles(slice(file, section.header.sh_offset, section.contents.size()));
  for (const ElfFile::Section& section : elf.sections())
    if (section.name == ".nv_fatbin" || section.name == ".llvm.offloading") refuse_foreign_format(section.contents);
  return {{processor_name(elf), file}};
}

}  // namespace gcnsim::frontend
