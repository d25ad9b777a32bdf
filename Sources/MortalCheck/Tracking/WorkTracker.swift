/// Notes what one function does with timers, tasks and other work that runs later.
struct WorkTracker {
  let log: WorkLog
  let builder: GraphBuilder

  private var frame: Frame { builder.frame }

  /// Notes the timer that `runLoop.add(timer, forMode:)` or `link.add(to:forMode:)` starts.
  func noteCall(_ call: Call, on target: Value) {
    let scheduling = FrameworkCalls.scheduling
    guard call.name == scheduling.call, call.value(labelled: scheduling.label) != nil else {
      return
    }
    let timer = call.value(labelled: FrameworkCalls.runLoopLabel) == nil ? call.firstValue : target
    timer.registration?.isScheduled = true
    if let property = timer.property { log.scheduledHandles.insert(property) }
  }

  /// Notes that a value goes to code outside the project.
  func noteHandOver(of value: Value) {
    guard value.type.isFunction || builder.isReceiver(value), let owner = frame.function.owner
    else { return }
    log.typesWithCallbacks.insert(owner)
  }

  func noteInsertion(into collection: Value) {
    guard collection.type.entity?.name == Streams.continuationType,
      let property = collection.property, frame.function.kind != .initializer,
      !log.continuationLists.contains(where: { $0.property === property })
    else { return }
    log.continuationLists.append((property, frame.point))
  }

  /// The variable to which the loop that ends here adds tasks, if the loop does nothing else to it.
  ///
  /// - Parameter start: Where the loop's body begins.
  func groupFilledByLoop(from start: Slot, duration: StreamDuration) -> UndrainedGroup? {
    var useCounts: [Slot: Int] = [:]
    var additions: [(variable: Slot, instruction: Instruction)] = []
    for slot in start..<frame.slot {
      guard let instruction = frame.instruction(at: slot) else { continue }
      switch instruction.operation {
      case .read(let variable):
        useCounts[variable, default: 0] += 1
      case .call(let name, _, of: .value(let receiver)) where Language.taskAdditions.contains(name):
        guard case .read(let variable) = frame.instruction(at: receiver)?.operation else { break }
        additions.append((variable, instruction))
      default:
        break
      }
    }
    guard let (variable, instruction) = additions.first, variable < start,
      useCounts[variable] == additions.count(where: { $0.variable == variable }),
      case .declare(let name, _, _, _) = frame.instruction(at: variable)?.operation
    else { return nil }
    var addition = frame.point
    addition.position = instruction.position
    return UndrainedGroup(addition: addition, loop: frame.point, duration: duration, variable: name)
  }
}
