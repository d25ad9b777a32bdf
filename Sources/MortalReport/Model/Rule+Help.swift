extension Rule {
  /// What a report says about a rule to someone who has not read the manual.
  struct Help: Encodable {
    let title: String
    let explanation: String
    let cure: String
  }

  /// The page of the manual that describes the rule.
  var page: String {
    switch self {
    case .cycle, .unreachable, .lingering, .dangling, .stuckTask, .taskPile, .deepDeinit,
      .lostMemory:
      "docs/findings.md"
    case .holder, .growth, .task: "docs/services.md"
    case .closureCycle, .strongBackReference, .timerRetainsOwner, .observerRetainsOwner,
      .taskRetainsOwner, .sessionRetainsDelegate, .unsafeReference, .outletMissingProperty,
      .outletUnconnected, .outletWeakSoleOwner, .outletCycle, .topLevelLeak, .actionMissing:
      "docs/rules/\(rawValue).md"
    }
  }

  var help: Help {
    switch self {
    case .cycle:
      Help(
        title: "Objects keep each other alive",
        explanation: "These objects hold each other strongly, so none of them is ever freed.",
        cure: "Make one link of the loop weak, or clear it when the work ends.")
    case .unreachable:
      Help(
        title: "An object is retained, but nothing points to it",
        explanation: "No global, stack or task reaches the object, and no cycle explains it.",
        cure: "Balance each manual retain, and deinitialize raw memory before freeing it.")
    case .lingering:
      Help(
        title: "Only pending work keeps an object",
        explanation: "A timer, an observer, a dispatch source or a task is all that holds it.",
        cure: "Capture the object weakly, or end that work when you no longer need the object.")
    case .dangling:
      Help(
        title: "An unowned reference has outlived its object",
        explanation: "The object is gone, so reading the reference traps or reads freed memory.",
        cure: "Make the reference weak, or clear it before its object is freed.")
    case .stuckTask:
      Help(
        title: "Nothing can resume a task",
        explanation: "Its continuation is lost, or it owns the only object that can resume it.",
        cure: "Resume the continuation on every path, or cancel the task when the work ends.")
    case .taskPile:
      Help(
        title: "Tasks pile up",
        explanation: "Many tasks still wait, or are still kept, although their work is over.",
        cure: "End each task with its owner, let cancelling wake it, or use a discarding group.")
    case .deepDeinit:
      Help(
        title: "Freeing a long chain overflowed the stack",
        explanation: "Each object's deinit releases the next, and so needs a frame of its own.",
        cure: "Take the chain apart in a loop before letting go of its first object.")
    case .lostMemory:
      Help(
        title: "Raw memory is lost",
        explanation: "Nothing points at these blocks, so nothing can free them.",
        cure: "Balance each malloc or allocate() with a free or a deallocate().")
    case .task:
      Help(
        title: "Tasks with one state and stack",
        explanation: "These tasks exist in the program. That need not be a fault.",
        cure: "If there are more tasks than the work needs, look at what they wait for.")
    case .holder:
      Help(
        title: "What keeps these instances alive",
        explanation: "This is the shortest strong path to them. It need not be a fault.",
        cure: "If they should be gone, clear a link of each path to them.")
    case .growth:
      Help(
        title: "A path holds more than before",
        explanation: "This path keeps more memory in the newer heap than in the older heap.",
        cure: "If the path keeps growing, limit or clear the collection that holds it.")
    case .closureCycle:
      Help(
        title: "A closure holds the object that holds it",
        explanation: "A closure or a bound method captures an object which keeps that closure.",
        cure: "Capture the object weakly in the outermost closure, or clear the closure.")
    case .strongBackReference:
      Help(
        title: "An object is held by something that it owns",
        explanation: "The owner hands itself to its own part, which keeps it strongly.",
        cure: "Make the reference back to the owner weak.")
    case .timerRetainsOwner:
      Help(
        title: "A repeating timer keeps its owner",
        explanation: "The timer holds its owner until it is stopped, so deinit cannot stop it.",
        cure: "Capture the owner weakly, or invalidate the timer when the work ends.")
    case .observerRetainsOwner:
      Help(
        title: "An observer keeps its owner",
        explanation: "A block observer or a message handler holds its owner until it is removed.",
        cure: "Capture the owner weakly, or remove the observer somewhere other than deinit.")
    case .taskRetainsOwner:
      Help(
        title: "A task that never ends keeps its owner",
        explanation: "The task holds its owner across a loop that does not end by itself.",
        cure: "Capture the owner weakly and unwrap it inside the loop, or cancel the task.")
    case .sessionRetainsDelegate:
      Help(
        title: "A URLSession keeps its delegate",
        explanation: "A session holds its delegate until it is invalidated, and this one never is.",
        cure: "Call finishTasksAndInvalidate() or invalidateAndCancel() when the work ends.")
    case .unsafeReference:
      Help(
        title: "An unowned reference can outlive its object",
        explanation: "Its holder may still be in use after the object that it refers to is gone.",
        cure: "Make the reference weak, or clear it before its object is freed.")
    case .outletMissingProperty:
      Help(
        title: "An outlet is connected to no property",
        explanation: "The class has no such property. Loading crashes on iOS, and logs on the Mac.",
        cure: "Declare the outlet, or remove the connection.")
    case .outletUnconnected:
      Help(
        title: "An outlet is used but never connected",
        explanation: "It is implicitly unwrapped and nothing sets it, so using it crashes.",
        cure: "Connect the outlet, assign it in code, or remove it.")
    case .outletWeakSoleOwner:
      Help(
        title: "A weak outlet is all that refers to an object",
        explanation: "A top-level object, or a view or constraint that is taken out, is freed.",
        cure: "Make the outlet strong.")
    case .outletCycle:
      Help(
        title: "Strong outlets close a loop",
        explanation: "The objects of a nib keep each other alive after their owner lets go.",
        cure: "Make the outlet that points back weak.")
    case .topLevelLeak:
      Help(
        title: "Nothing releases a nib's top-level objects",
        explanation: "The legacy Mac call that loads the nib leaves each of them retained.",
        cure: "Load with loadNibNamed(_:owner:topLevelObjects:), and keep them in strong outlets.")
    case .actionMissing:
      Help(
        title: "An action has no method",
        explanation: "A control sends an action that its target does not implement.",
        cure: "Add the method, or remove the connection.")
    }
  }
}
