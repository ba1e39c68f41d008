// Streams the log as it is, but for the unused gap between records and names.
#include <etfast/writer.h>

#include "record/view.h"

etf_status etf_write_log(etf_recorder *recorder, const etf_stream *stream) {
  etf_view view;
  etf_status status = stream && stream->write ? etf_view_take(recorder, &view) : ETF_ERROR_ARGUMENT;
  if (status != ETF_OK)
    return status;
  etf_log_header *header = &view.header;
  uint32_t records_top = header->cursor < header->tail ? header->wrap_at : header->cursor;
  const uint8_t *names = view.log + header->size_bytes - header->names_bytes;
  header->size_bytes = records_top + header->names_bytes;
  status = stream->write(stream->context, header, sizeof *header);
  if (status == ETF_OK && records_top > sizeof *header)
    status =
        stream->write(stream->context, view.log + sizeof *header, records_top - sizeof *header);
  return status == ETF_OK ? stream->write(stream->context, names, header->names_bytes) : status;
}
