// The stock library also holds ExecuTorch's two sinks, so its stand-in must.
#include <etfast/sink.h>

#include <executorch/devtools/etdump/data_sinks/buffer_data_sink.h>
#include <executorch/devtools/etdump/data_sinks/file_data_sink.h>

#include <utility>

namespace executorch::etdump {

using runtime::Error;
using runtime::Result;

Result<BufferDataSink> BufferDataSink::create(runtime::Span<uint8_t> buffer,
                                              size_t alignment) noexcept {
  etf_buffer_sink sink;
  if (!alignment || etf_buffer_sink_init(&sink, buffer.data(), buffer.size(), alignment) != ETF_OK)
    return Error::InvalidArgument;
  return BufferDataSink(buffer, alignment);
}

Result<BufferDataSink> BufferDataSink::create(void *ptr, size_t size, size_t alignment) noexcept {
  if (!ptr && size)
    return Error::InvalidArgument;
  return create({static_cast<uint8_t *>(ptr), size}, alignment);
}

Result<size_t> BufferDataSink::write(const void *ptr, size_t size) {
  etf_buffer_sink sink;
  etf_buffer_sink_init(&sink, debug_buffer_.data(), debug_buffer_.size(), alignment_);
  sink.used_bytes = offset_;
  uint64_t offset = 0;
  if (sink.sink.write(&sink.sink, ptr, size, &offset) != ETF_OK)
    return Error::OutOfResources;
  offset_ = sink.used_bytes;
  return static_cast<size_t>(offset);
}

Result<size_t> BufferDataSink::get_storage_size() const {
  return debug_buffer_.size();
}

size_t BufferDataSink::get_used_bytes() const {
  return offset_;
}

Result<FileDataSink> FileDataSink::create(const char *file_path) {
  FILE *file = file_path ? std::fopen(file_path, "wb") : nullptr;
  if (!file)
    return Error::AccessFailed;
  return FileDataSink(file);
}

FileDataSink::FileDataSink(FileDataSink &&other) noexcept
    : file_(std::exchange(other.file_, nullptr)), total_written_bytes_(other.total_written_bytes_) {
}

FileDataSink::~FileDataSink() {
  close();
}

Result<size_t> FileDataSink::write(const void *ptr, size_t size) {
  if (!file_)
    return Error::AccessFailed;
  // After a short write the position is unknown, and any later offset would be false.
  if (std::ferror(file_) || (size && std::fwrite(ptr, 1, size, file_) != size))
    return Error::Internal;
  return std::exchange(total_written_bytes_, total_written_bytes_ + size);
}

size_t FileDataSink::get_used_bytes() const {
  return total_written_bytes_;
}

void FileDataSink::close() {
  if (file_)
    std::fclose(std::exchange(file_, nullptr));
}

} // namespace executorch::etdump
