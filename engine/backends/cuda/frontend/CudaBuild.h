// Compiles a .cu file as it is, host code and all.
#pragma once

#include "engine/backends/cuda/frontend/Dwarf.h"
#include "engine/client/compile/Compiler.h"
#include "engine/client/compile/Declarations.h"

namespace ks {

struct CudaBuild {
    Program program; ///< As it was compiled in the end.
    std::shared_ptr<const Build> build;
    std::shared_ptr<const Signatures> signatures;
    std::vector<Diagnostic> setAside; ///< The errors of declarations that were taken for the host's.
};

class CudaBuilder {
public:
    /// `chosen` is the experiment's `compiler`. Without `mayUseNvcc`, only a choice of nvcc runs it.
    CudaBuilder(Program program, std::string chosen, bool mayUseNvcc, const Compiler& compiler);

    /// NVRTC knows no host code, so that is blanked out. Where it fails or finds no kernel, nvcc is tried.
    /// Of the templates to instantiate, the optional ones are dropped if their names do not compile.
    CudaBuild build(const std::vector<std::string>& required, const std::vector<std::string>& optional = {});
    /// The names of the kernels that nvcc builds, among them the instances that the host code reaches.
    std::vector<std::string> kernelsByNvcc();

    const FileDeclarations& declarations() const { return m_declarations; }
    bool hasHostCode() const { return m_hasHostCode; }
    /// Equal for two programs that differ only inside their kernels.
    const std::string& outline() const { return m_outline; }

private:
    CudaBuild withNvrtc(const std::vector<std::string>& optional);
    std::optional<CudaBuild> withNvcc(const std::vector<std::string>& optional);
    void compile(CudaBuild& result) const;
    bool setHostCodeAside(CudaBuild& result);
    bool dropInstances(CudaBuild& result) const;
    bool nvccMayHelp(const CudaBuild& failed) const;

    Program m_program;
    std::string m_chosen;
    bool m_mayUseNvcc;
    const Compiler& m_compiler;
    FileDeclarations m_declarations;
    bool m_hasHostCode;
    std::string m_outline;
    std::set<std::pair<std::size_t, std::size_t>> m_setAside; ///< A file's number, and a declaration's.
    std::optional<Error> m_absence;                           ///< Why a compiler could not be used.
};

} // namespace ks
