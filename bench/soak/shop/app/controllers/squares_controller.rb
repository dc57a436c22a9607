# frozen_string_literal: true

class SquaresController < ActionController::Base
  def show
    number = Integer(params[:number])
    return render(plain: "queued") if params[:how] == "job" && SquareJob.perform_later(params[:by], number)

    render plain: "#{Square.new(number).public_send(params[:how])} #{Edition.number}"
  end
end
