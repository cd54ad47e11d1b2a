#include "converter/plugin/library.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>

#include "absl/strings/str_join.h"
#include "converter/base/text.h"
#include "converter/base/version.h"
#include "converter/plugin/internal/context.h"

// One load of a plugin.
struct QconvRegistrar {
  std::string file;
  absl::Status status;  // of the first call that failed
  std::vector<qconv::Pass> passes;
};

namespace qconv {
namespace {

constexpr int kInterfaceVersion = 1;
constexpr int kHighestVersionSought = 1000;
// Later fields are read only if a pass's size says that it has them.
constexpr size_t kFirstPassSize = offsetof(QconvPass, run) + sizeof(QconvPass::run);

const QconvHost& Host();

absl::Status RunPass(decltype(QconvPass::run) run, void* state, Rewriter& rewriter) {
  QconvContext context{rewriter};
  const absl::Status outcome = WithoutExceptions([&] {
    const QconvStatus returned = run(state, &Host(), &context);
    return returned == QCONV_OK ? absl::OkStatus()
                                : BadInput("it returned ", returned, ", and gave no reason");
  });
  ABSL_RETURN_IF_ERROR(context.status);
  ABSL_RETURN_IF_ERROR(outcome);
  return context.edit ? BadInput("it left an edit open; commit or cancel it") : absl::OkStatus();
}

absl::Status AddPass(QconvRegistrar& registrar, const QconvPass* pass) {
  if (pass->struct_size < kFirstPassSize || pass->host_size == 0)
    return BadInput("a pass must begin with sizeof(QconvPass) and sizeof(QconvHost)");
  if (pass->struct_size > sizeof(QconvPass) || pass->host_size > sizeof(QconvHost)) {
    return BadInput("it was built for a newer qconv than ", Version(),
                    "; upgrade qconv, or build it with this version's header");
  }
  if (pass->name == nullptr || *pass->name == '\0' || pass->stage == nullptr ||
      pass->run == nullptr)
    return BadInput("a pass needs a name, a stage and a function to run");
  const auto* stage = std::ranges::find(kStageNames, std::string_view(pass->stage));
  if (stage == kStageNames.end()) {
    return BadInput("the pass ", Quoted(pass->name), " asks for the stage ", Quoted(pass->stage),
                    "; the stages are ", absl::StrJoin(kStageNames, ", "));
  }
  registrar.passes.push_back({.name = pass->name,
                              .stage = static_cast<Stage>(stage - kStageNames.begin()),
                              .run = std::bind_front(RunPass, pass->run, pass->state),
                              .about = pass->about == nullptr ? "" : pass->about,
                              .plugin = registrar.file});
  return absl::OkStatus();
}

absl::Status Refuse(QconvRegistrar& /*registrar*/, QconvText reason) {
  return BadInput("it refuses to load: ", Owned(reason));
}

const QconvHost& Host() {
  static const QconvHost host = [] {
    QconvHost table{sizeof(QconvHost), Entry<AddPass>, Entry<Refuse>};
    OfferQueries(table);
    OfferEdits(table);
    return table;
  }();
  return host;
}

void* FindEntry(void* library, int version) {
  return dlsym(library, absl::StrCat("qconv_plugin_v", version).c_str());
}

absl::Status WhyNoEntry(void* library) {
  for (int version = 0; version <= kHighestVersionSought; ++version) {
    if (FindEntry(library, version) == nullptr) continue;
    return BadInput("it is for version ", version, " of the plugin interface, and qconv ",
                    Version(), " has version ", kInterfaceVersion,
                    "; build it with this qconv's header");
  }
  return BadInput("it is no plugin, as it does not export qconv_plugin_v", kInterfaceVersion,
                  "; include <qconv/plugin.h> where that is defined");
}

absl::Status Register(QconvRegistrar& registrar) {
  // A bare name would be sought among the system's libraries.
  const std::filesystem::path path = std::filesystem::absolute(registrar.file);
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    return BadInput("cannot load it (", dlerror(),
                    "); a plugin is a folder, a .yaml file, or a shared library for this machine");
  }
  auto* entry = reinterpret_cast<decltype(&qconv_plugin_v1)>(FindEntry(library, kInterfaceVersion));
  if (entry == nullptr) return WhyNoEntry(library);
  const QconvStatus returned = entry(&Host(), &registrar);
  ABSL_RETURN_IF_ERROR(registrar.status);
  if (returned != QCONV_OK)
    return BadInput("its entry returned ", returned, ", and gave no reason");
  return registrar.passes.empty() ? BadInput("it adds no pass") : absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Pass>> LoadPassLibrary(const std::string& path) {
  QconvRegistrar registrar{path};
  ABSL_RETURN_IF_ERROR(Within(absl::StrCat("the plugin ", path),
                              WithoutExceptions([&] { return Register(registrar); })));
  return std::move(registrar.passes);
}

}  // namespace qconv
