#include "model/BackgroundJob.h"

#include "engine/common/base/Text.h"

namespace ks {

BackgroundJob::BackgroundJob(Engine& engine)
    : m_engine(engine), m_view(concat("errand ", reinterpret_cast<std::uintptr_t>(this)))
{
}

BackgroundJob::~BackgroundJob()
{
    stop();
    m_engine.wait(m_view);
}

void BackgroundJob::start(Work work, Engine::Running running)
{
    m_era += running == Engine::Running::Stop;
    auto job = [this, work = std::move(work), era = m_era](const std::stop_token& stop) {
        Delivery delivery = stop.stop_requested() ? Delivery() : attempt(work, stop);
        post([this, delivery = std::move(delivery), era] {
            if (delivery && era == m_era)
                delivery();
        });
    };
    m_engine.submit(m_view, std::move(job), running);
}

void BackgroundJob::insist(Work work)
{
    auto job = [this, work = std::move(work)](const std::stop_token& stop) { post(attempt(work, stop)); };
    m_engine.submit(m_view, std::move(job), Engine::Running::Finish);
}

void BackgroundJob::stop()
{
    ++m_era;
    m_engine.stop(m_view);
}

void BackgroundJob::post(Delivery delivery)
{
    if (delivery)
        QMetaObject::invokeMethod(this, std::move(delivery), Qt::QueuedConnection);
}

BackgroundJob::Delivery BackgroundJob::attempt(const Work& work, const std::stop_token& stop)
{
    try {
        return work(stop);
    } catch (const std::exception&) {
        return [this, error = currentError()] { emit failed(error); };
    }
}

} // namespace ks
