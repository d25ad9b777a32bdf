/// What is said of a check that could never have found a leak.
enum Misuse {
  static let noCheck =
    "trackForLeaks was called outside a leak check. Add .noLeaks to the @Test or its @Suite, or wrap the code "
    + "in expectNoLeaks { }. In XCTest, call it on the test case, also in a helper or a child task. A detached task, a queue and a "
    + "thread are outside the check, so track the object before handing it over."
  static let checkHasEnded =
    "trackForLeaks was called after its check had ended. Await the task that calls it."
  static let nothingTracked =
    "This check tracked nothing, so it could not have found a leak. Pass an object to trackForLeaks inside it."
  static let nothingTrackedInSuite =
    "No test that ran in this .noLeaks suite tracked anything. Pass an object to trackForLeaks in one."

  static func missedCheck(of test: String) -> String {
    "\(test) was not checked for leaks, because this XCTest ended it in a way that MortalTesting "
      + "does not know. Later tests are checked in a teardown block. Wrap that test's body in expectNoLeaks { }."
  }
}

/// What is added to the failure of a check that could not tell whether an object has leaked.
enum Doubt {
  static let blockedThread =
    "This check blocked its thread, so it could not tell whether pending work would release the object. "
    + "Write `await expectNoLeaks { }` in an async test, or use .noLeaks."

  static func constantProperty(_ name: String) -> String {
    "\(name) could not be released, so the check could not tell what would be freed with it. "
      + "Declare it as an optional var, as in `var store: Store!`."
  }

  static func beforeTearDown(_ name: String) -> String {
    "This check ran before tearDown, so it could not tell what would be freed with \(name). "
      + "Make the object in the test, or set the property to nil at the end of the test."
  }
}
