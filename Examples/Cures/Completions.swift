import Mortal

@MainActor enum Completions {
  final class Request {
    var completion: ((String) -> Void)?
  }

  @MainActor final class LeakingProfile {
    private var request: Request?
    private var name = ""

    func load(with request: Request) {
      self.request = request
      request.completion = { name in self.name = name }
    }
  }

  @MainActor final class Profile {
    private var request: Future<String>?
    private var name = ""

    func load(with request: Future<String>) {
      self.request = request
      request.onSuccess { name in self.name = name }
    }
  }

  /// In both scenes the network gives up on the request without answering it.
  static func leaking() -> AnyObject {
    let profile = LeakingProfile()
    profile.load(with: Request())
    return profile
  }

  static func cured() -> AnyObject {
    let profile = Profile()
    let promise = Promise<String>()
    withExtendedLifetime(promise) { profile.load(with: promise.future) }
    return profile
  }
}
