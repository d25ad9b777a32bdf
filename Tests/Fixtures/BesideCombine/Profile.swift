import Combine
import Mortal

import struct Mortal.Future

func name() -> Future<String> { Future(value: "Ada") }

func namePublisher() -> Combine.Future<String, Never> { Combine.Future { $0(.success("Ada")) } }

func names(from promise: Promise<String>) -> Future<[String]> {
  Future.allSucceeded([name(), promise.future, Future { "Grace" }])
}
