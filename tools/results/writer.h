#pragma once

#include <filesystem>
#include <memory>

#include "tools/results/provenance.h"
#include "tools/results/row.h"

namespace gcnsim::tools {

// Writes a results file, as docs/reference/results-files.md lays it out, in memory that does not grow with the points.
// `path` is untouched until finish() replaces it in one step. Every method throws InputError if the disk is full
// or the folder cannot be written. For one thread at a time, as is all of HDF5.
class ResultsWriter {
 public:
  ResultsWriter(const std::filesystem::path& path, Provenance provenance);
  ~ResultsWriter();
  ResultsWriter(const ResultsWriter&) = delete;
  ResultsWriter& operator=(const ResultsWriter&) = delete;

  // In the order that the file will have. Rows need not have the same columns.
  void add(const Row& row);
  // A device with its settings applied. One that was added before is passed over.
  void add_device(const sim::Device& device);
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gcnsim::tools
