#include "engine/common/system/Descriptor.h"

#include <unistd.h>

namespace ks {

Descriptor::~Descriptor()
{
    if (m_number >= 0)
        close(m_number);
}

} // namespace ks
