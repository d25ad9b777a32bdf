/// An expression that makes an instance of one of the project's types, or gets one from a factory.
final class Construction {
  let point: ProgramPoint
  /// Whether it calls a factory, which may have given the instance to others too.
  let isThroughFactory: Bool
  /// The property that the same function stores the instance in.
  var property: Property?
  /// Whether the same function gives the instance to something that may keep it.
  var isHandedOn = false
  /// Whether the function returns the instance, and so is a factory.
  var isReturned = false
  /// The calls of that factory.
  var factoryCalls: [Construction] = []

  init(point: ProgramPoint, isThroughFactory: Bool = false) {
    self.point = point
    self.isThroughFactory = isThroughFactory
  }
}
