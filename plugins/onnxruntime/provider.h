#pragma once

#include "claims.h"
#include "host.h"

namespace halfpixel::plugin {

// The execution provider of one session.
class Provider : public OrtEp {
 public:
  // Throws Error on an unknown option or value.
  explicit Provider(Ort::ConstSessionOptions options);

 private:
  void claim_nodes(Ort::ConstGraph graph, OrtEpGraphSupportInfo* support) const;

  Claim claim_;
  Ort::KernelRegistry registry_;
};

}  // namespace halfpixel::plugin
